"""The inputs of a campaign, and the folder that holds them."""
