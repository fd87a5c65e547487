# yaml-language-server: $schema=study.schema.json
#
# Today's optimisers against hBOA and the GA, on both NK families. Every algorithm gets the same
# budget, and none is tuned. docs/comparison.md has the results.
# Scale it down with `--config instances=15`.

seed: 1
instances: 300
results: results-modern
budget: { queries: 3e6 }
search: { runs: 3 }

grid:
  - family: nearest_neighbor
    n: [50, 100, 200]
    k: 4
  - family: unrestricted
    n: [30, 45, 60]
    k: 3

  # Here CPU time is the limit, and the gray-box algorithms compete on equal terms.
  - name: nearest_neighbor_timed
    family: nearest_neighbor
    n: [100, 1000]
    k: 3
    budget: { seconds: 0.1 }
  - name: unrestricted_timed
    family: unrestricted
    n: [100, 1000]
    k: 3
    budget: { seconds: 0.1 }

algorithms:
  - p3
  - gomea
  - dsmga2 # with restarts that double its population, as are hboa and ga_uniform
  - hboa
  - ga_uniform
  - gray_box_p3 # gray-box: compared by CPU time only
  - drils
  - simulated_annealing
  - random_search

measures: []
