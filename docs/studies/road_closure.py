"""Who loses when the old bridge closes? Usage: road_closure.py OPEN_RUN CLOSED_RUN PICTURE"""

import sys

import matplotlib.pyplot as plt
import pandas as pd

import simrun

before, after = (simrun.open(folder).snapshot() for folder in sys.argv[1:3])
change = simrun.compare(before, after)

# At equilibrium a pair may use several routes, so only a share of its trips crosses the bridge.
crossing = pd.concat([before.pairs_through("old_west", "old_east"), before.pairs_through("old_east", "old_west")])
pairs = before.pairs.assign(detour=change.detours["detour"], crossed=crossing["flow"].groupby("pair").sum()).fillna(0)
for group, trips in (("used the bridge", pairs["crossed"]), ("did not", pairs["amount"] - pairs["crossed"])):
    lost = (trips * pairs["detour"]).sum()
    print(f"{group}: {trips.sum():.0f} trips, {lost / trips.sum():+.1f} minutes each, {lost / 60:.0f} hours in all")
print(f"cut off: {change.cut_off['amount'].sum():.0f} trips")
print(change.edge_load.query("source.str.endswith('west') and target.str.endswith('east')").round())

homes = pairs.assign(lost=pairs["amount"] * pairs["detour"]).groupby("source")[["lost", "amount"]].sum()
places = before.nodes.loc[homes.index]
figure, axes = plt.subplots(figsize=(7, 4), layout="constrained")
ends = [before.nodes.loc[before.edges[end]] for end in ("source", "target")]
axes.plot([end["x"] for end in ends], [end["y"] for end in ends], color="0.85", linewidth=0.4, zorder=0)
dots = axes.scatter(places["x"], places["y"], c=homes["lost"] / homes["amount"], s=16, cmap="magma_r")
figure.colorbar(dots, label="minutes lost by the mean trip from here", shrink=0.8)
axes.set_aspect("equal")
axes.set_axis_off()
figure.savefig(sys.argv[3], dpi=100)
