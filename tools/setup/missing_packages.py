"""Prints the packages of pyproject.toml, with its `dev` extra, that this interpreter lacks or has too old."""

import re
import tomllib
from importlib import metadata
from pathlib import Path


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version))


def is_met(requirement: str) -> bool:
    """Understands `name`, `name>=1.2` and `name==1.2.*`: this runs before anything better is installed."""
    match = re.fullmatch(r"([\w.-]+)(?:(>=|==)([\d.*]+))?", requirement)
    if match is None:
        raise ValueError(f"pyproject.toml: cannot check the requirement {requirement!r}")
    name, relation, wanted = match.groups(default="")
    try:
        installed = numbers(metadata.version(name))
    except metadata.PackageNotFoundError:
        return False
    bound = numbers(wanted)
    return installed[: len(bound)] == bound if relation == "==" else installed >= bound


def main() -> None:
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    for requirement in project["dependencies"] + project["optional-dependencies"]["dev"]:
        if not is_met(requirement):
            print(requirement)


if __name__ == "__main__":
    main()
