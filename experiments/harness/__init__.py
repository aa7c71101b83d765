"""What every experiment uses: flags and faults, result files, Markdown, training and a server."""
