"""Find the line that is wrong, by searching small edits of the author's own code."""
