"""Our own method: the exemplar's tree fixes a slot for each word, and the decoder fills the slots."""
