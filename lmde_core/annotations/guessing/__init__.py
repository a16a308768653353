"""Works out what a user has not said about a table, and asks where that gives nonsense."""
