"""`timeline`: when did each word change?

One model serves the whole corpus, and time is not cut into bins. The steps are:

1. Put the documents in order of date (`dates.py`).
2. Give a word a vector in each document that uses it: its mean use, less what all the document's
   words share (`series.py`).
3. Scan that series for the split at which the vectors before and after differ most, and test it by
   flipping the signs of whole groups of documents (`scan.py`).
4. Give the split a date with an interval, a size and a curve (`dating.py`).
5. Place the size among those of words of like frequency, and gather the evidence (`study.py`).

`function.py` has the public function, and `results.py` what it returns.
"""
