"""The size, speed and accuracy of a model's page, in Chromium: pages.py MODEL."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from measure import FIRTH, print_heading, print_row, run, timed
from playwright.sync_api import sync_playwright

import firth

# From a key's press to the next frame; and the gaps between frames.
CLOCKS = """
window.answers = [];
window.frames_ = [];
addEventListener("keydown", (event) => {
  requestAnimationFrame(() => setTimeout(() => answers.push(performance.now() - event.timeStamp)));
}, true);
(function tick(time) { frames_.push(time); requestAnimationFrame(tick); })(0);
"""

if __name__ == "__main__":
    model = firth.load(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "report.html")
        writing = run([*FIRTH, "report", sys.argv[1], "-o", path], Path(folder, "log")).seconds
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opening, _ = timed(lambda: page.goto(path.as_uri()) and page.wait_for_selector("#map text"))
        page.evaluate(CLOCKS)
        agreed, errors = [], []
        for word in np.random.RandomState(0).choice(model.words, 200).tolist():
            page.fill("#search", word)
            page.keyboard.press("Enter")
            expected = dict(model.most_similar(word))
            for near, cosine in map(str.split, page.locator("#details li").all_inner_texts()):
                agreed.append(near in expected)
                errors += [abs(float(cosine) - expected[near])] if near in expected else []
            page.wait_for_timeout(30)
        page.click("#reset")
        page.click("#zoom-in")
        page.locator("#map").hover()
        box = page.locator("#map").bounding_box()
        page.mouse.down()
        page.evaluate("frames_.length = 0")
        page.mouse.move(box["x"] + 100, box["y"] + 100, steps=120)
        gaps, answers = np.diff(page.evaluate("frames_")), page.evaluate("answers")
        print_heading("The page", "")
        print_row("Size", f"{path.stat().st_size / 1e6:.1f} MB")
        print_row("Writing; opening", f"{writing:.1f} s; {opening:.1f} s")
        for name, times in (("A search", answers), ("A frame while panning", gaps)):
            print_row(
                f"{name}: median, 95th percentile",
                "{:.0f} ms, {:.0f} ms".format(*np.percentile(times, [50, 95])),
            )
        print_row("Of the top ten, those that agree", f"{np.mean(agreed):.1%}")
        print_row("The largest error of a cosine", f"{max(errors):.4f}")
