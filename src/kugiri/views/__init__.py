"""Documents for people to look at. No view needs a model, a browser engine or a network."""
