"""How often noise breaks a model's constraints: by sampling, and exactly."""
