"""What every layer needs: errors, time, paths, settings, files and the secret guard."""
