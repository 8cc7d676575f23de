"""Other tools' files, read into the model's types."""
