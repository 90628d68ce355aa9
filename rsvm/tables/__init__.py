"""Models of a user's table: fitting, predicting, the model file and the comparison."""
