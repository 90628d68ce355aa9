"""Users' own tables: from a file to a model, its predictions, and a comparison of formulations."""
