"""The network, the graph from text to entities around it, and the folder that stores it."""
