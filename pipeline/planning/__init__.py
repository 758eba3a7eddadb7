"""What each rule needs for a given target: its inputs, settings and resources. None of it imports torch."""
