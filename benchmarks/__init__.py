"""Speed and accuracy measured beside peers. `make benchmark` runs them all."""
