"""What every stage shares: errors, files, downloads, devices, paths and the tables' schemas."""
