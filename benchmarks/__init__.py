"""Speed, as ratios against a stated baseline measured in the same run."""
