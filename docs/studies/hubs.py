"""Hubs emerging in brokerage. Usage: hubs.py RUN PICTURE"""

import sys

import matplotlib.pyplot as plt

import simrun

run = simrun.open(sys.argv[1])
first, last = run.snapshot(0), run.snapshot()
print(run.metrics.loc[run.steps[::5], ["mean_hops", "gini"]].round(2))

# An edge that does not exist at a step is NaN there, so counting gives the degree.
degree = run.field("load", of="edges").to_pandas().T.groupby("source").count()
hubs = last.nodes["wealth"].nlargest(5).to_frame()
hubs["degree"] = degree[last.step]
hubs["first_rank"] = first.nodes["wealth"].rank(ascending=False, method="min").astype(int)
hubs["first_clients"] = [len(first.agents_through(hub)) for hub in hubs.index]
hubs["clients"] = [len(last.agents_through(hub)) for hub in hubs.index]
print(hubs.round())

figure, (left, right) = plt.subplots(1, 2, figsize=(8, 3.2), layout="constrained")
left.plot(degree.T, color="tab:blue", linewidth=0.5, alpha=0.4)
left.set(xlabel="step", ylabel="degree of each node")
right.scatter(first.nodes["load"], degree[last.step].reindex(first.nodes.index), s=6, alpha=0.5)
right.set(xlabel="load at step 0", ylabel=f"degree at step {last.step}")
figure.savefig(sys.argv[2], dpi=100)
