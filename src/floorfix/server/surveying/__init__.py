"""Survey mode: the edits that the page makes to a survey, and the rebuild."""
