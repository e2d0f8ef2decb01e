"""Measure the size, speed and accuracy of the page that `firth report` writes, in Chromium.

With --corpus, it also times training on that corpus against writing the new model's page.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
from selenium.webdriver import Keys

import firth
from benchmarks.common.measure import FIRTH, median, print_heading, print_row, run, timed

sys.path.append(str(Path(__file__).parents[2] / "tests" / "support"))
from browsers import Browser

RUNS = 3
# This records the milliseconds from each key press to the next frame, and the time of every frame.
START_CLOCKS = """
window.keyDelays = [];
window.frameTimes = [];
addEventListener("keydown", (event) => {
  const record = () => keyDelays.push(performance.now() - event.timeStamp);
  requestAnimationFrame(() => setTimeout(record));
}, true);
(function tick(time) { frameTimes.push(time); requestAnimationFrame(tick); })(0);
"""


def search_random_words(page, model, searches):
    """Return the share of the page's neighbours that the model has too, and their worst error."""
    shown = 0
    cosine_errors = []
    page.click("#search")
    for word in np.random.RandomState(0).choice(model.words, searches).tolist():
        page.run("document.getElementById('search').value = arguments[0]", word)
        page.press(Keys.ENTER)
        page.settle()
        true_cosines = dict(model.most_similar(word))
        for line in page.texts("#details tbody tr"):
            neighbour, cosine = line.split()
            shown += 1
            if neighbour in true_cosines:
                cosine_errors.append(abs(float(cosine) - true_cosines[neighbour]))
    return len(cosine_errors) / shown, max(cosine_errors)


def pan_the_map(page):
    """Drag the map, and return the milliseconds between frames."""
    page.click("#reset")
    page.click("#zoom-in")
    x, y = page.scroll_to("#map")
    page.run("frameTimes.length = 0")
    page.drag([(x - step, y - step) for step in range(120)])
    return np.diff(page.run("return frameTimes"))


def time_training_and_writing(corpus, folder):
    """Run the two commands in turns, and return the median seconds of each."""
    model, log = folder / "model", folder / "log"
    training, writing = [], []
    for _ in range(RUNS):
        training.append(run([*FIRTH, "train", corpus, "-o", model, "--overwrite"], log).seconds)
        report = [*FIRTH, "report", model, "-o", folder / "page.html", "--overwrite"]
        writing.append(run(report, log).seconds)
    return median(training), median(writing)


def print_percentiles(name, milliseconds):
    median, slow = np.percentile(milliseconds, [50, 95])
    print_row(f"{name}: median, 95th percentile", f"{median:.0f} ms, {slow:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("--searches", type=int, default=200)
    parser.add_argument("--corpus", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = folder / "report.html"
        writing = run([*FIRTH, "report", args.model, "-o", path], folder / "log").seconds
        size = path.stat().st_size
        page = Browser("chromium", folder)
        try:
            opening, _ = timed(page.open, path)
            page.run(START_CLOCKS)
            model = firth.load(args.model)
            agreement, largest_error = search_random_words(page, model, args.searches)
            frame_gaps = pan_the_map(page)
            key_delays = page.run("return keyDelays")
        finally:
            page.driver.quit()
        if args.corpus:
            times = time_training_and_writing(args.corpus, folder)

    print_heading("The page", "")
    print_row("Size", f"{size / 1e6:.1f} MB")
    print_row("Writing; opening", f"{writing:.1f} s; {opening:.1f} s")
    print_percentiles("A search", key_delays)
    print_percentiles("A frame while panning", frame_gaps)
    print_row("Of the top ten, those that agree", f"{agreement:.1%}")
    print_row("The largest error of a cosine", f"{largest_error:.4f}")
    if args.corpus:
        print_row(f"Training on {args.corpus.name}; its page", "{:.1f} s; {:.1f} s".format(*times))


if __name__ == "__main__":
    main()
