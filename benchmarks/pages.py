"""Measure the size, speed and accuracy of the page that `firth report` writes, in Chromium."""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from measure import FIRTH, print_heading, print_row, run, timed
from playwright.sync_api import sync_playwright

import firth

SEARCHES = 200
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


def open_report(page, path):
    page.goto(path.as_uri())
    page.wait_for_selector("#map text")


def search_random_words(page, model):
    """Return the share of the page's neighbours that the model has too, and their worst error."""
    shown = 0
    cosine_errors = []
    for word in np.random.RandomState(0).choice(model.words, SEARCHES).tolist():
        page.fill("#search", word)
        page.keyboard.press("Enter")
        true_cosines = dict(model.most_similar(word))
        for line in page.locator("#details li").all_inner_texts():
            neighbour, cosine = line.split()
            shown += 1
            if neighbour in true_cosines:
                cosine_errors.append(abs(float(cosine) - true_cosines[neighbour]))
        page.wait_for_timeout(30)
    return len(cosine_errors) / shown, max(cosine_errors)


def pan_the_map(page):
    """Drag the map, and return the milliseconds between frames."""
    page.click("#reset")
    page.click("#zoom-in")
    page.locator("#map").hover()
    box = page.locator("#map").bounding_box()
    page.mouse.down()
    page.evaluate("frameTimes.length = 0")
    page.mouse.move(box["x"] + 100, box["y"] + 100, steps=120)
    return np.diff(page.evaluate("frameTimes"))


def print_percentiles(name, milliseconds):
    median, slow = np.percentile(milliseconds, [50, 95])
    print_row(f"{name}: median, 95th percentile", f"{median:.0f} ms, {slow:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        writing = run([*FIRTH, "report", args.model, "-o", path], Path(folder, "log")).seconds
        size = path.stat().st_size
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opening, _ = timed(open_report, page, path)
        page.evaluate(START_CLOCKS)
        agreement, largest_error = search_random_words(page, firth.load(args.model))
        frame_gaps = pan_the_map(page)
        key_delays = page.evaluate("keyDelays")

    print_heading("The page", "")
    print_row("Size", f"{size / 1e6:.1f} MB")
    print_row("Writing; opening", f"{writing:.1f} s; {opening:.1f} s")
    print_percentiles("A search", key_delays)
    print_percentiles("A frame while panning", frame_gaps)
    print_row("Of the top ten, those that agree", f"{agreement:.1%}")
    print_row("The largest error of a cosine", f"{largest_error:.4f}")


if __name__ == "__main__":
    main()
