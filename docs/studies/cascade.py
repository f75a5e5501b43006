"""A cascade's damage against tolerance. Usage: cascade.py SWEEP PICTURE"""

import sys

import matplotlib.pyplot as plt

import simrun

sweep = simrun.open(sys.argv[1])
nodes = sweep.config["graph"]["generator"]["nodes"]
damage = 1 - sweep.to_xarray()["largest_component"] / nodes
print(damage.mean("replicate").to_pandas().T.round(2))

figure, axes = plt.subplots(figsize=(6, 3.4), layout="constrained")
for trigger in damage["model.trigger"].to_numpy():
    runs = damage.sel({"model.trigger": trigger})
    axes.plot(runs["model.tolerance"], runs.mean("replicate"), "o-", label=trigger)
    axes.fill_between(runs["model.tolerance"], runs.min("replicate"), runs.max("replicate"), alpha=0.2)
axes.set(xlabel="tolerance", ylabel="share outside the largest component")
axes.legend(title="trigger")
figure.savefig(sys.argv[2], dpi=100)
