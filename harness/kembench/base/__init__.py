"""What every stage uses: names, metrics, files, programs and progress."""
