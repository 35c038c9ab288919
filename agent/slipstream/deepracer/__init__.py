"""AWS DeepRacer's file formats: metadata, frozen graphs, model archives and logs."""
