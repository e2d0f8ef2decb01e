"""What people said or wrote to each other: subtitles, transcripts and mail."""
