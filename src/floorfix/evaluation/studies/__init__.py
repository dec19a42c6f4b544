"""Methods compared on one survey, in the experiments and the forms of the two papers."""
