"""The networks that act and judge, complete with their preprocessing."""
