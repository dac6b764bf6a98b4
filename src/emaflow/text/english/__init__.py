"""English: from text to words, their phones and their prosody."""
