"""Caption any video with a trained model, outside the workflow."""
