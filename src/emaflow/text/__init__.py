"""From text to phones, contexts and questions."""
