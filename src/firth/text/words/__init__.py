"""What a word is: the tokenizer, its rules of spelling, and the segmenter."""
