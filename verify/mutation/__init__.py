"""`make mutate`: how many generated faults the claims and tests would catch. See docs/mutation.md."""
