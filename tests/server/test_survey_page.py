import io
import re
from math import dist

import numpy as np
import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from server.eyes import CYAN, MAGENTA, give, middle
from server.harness import command, readings

from floorfix import read_survey
from floorfix.formats.picture import pixels

A, B = np.array([0.0, 0.0]), np.array([20.0, 0.0])  # metres: two marks on every plan


class Surveyor:
    def __init__(self, page):
        self.page, self.status = page, page.get_by_role("status")

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def find_marks(self):
        self.a, self.b = middle(self.page, MAGENTA), middle(self.page, CYAN)

    def tap(self, x, y):
        self.page.touchscreen.tap(*(self.a + np.array([x, -y]) * (self.b[0] - self.a[0]) / dist(A, B)))

    def add_floor(self, plan):
        picture = Image.fromarray(pixels(plan))
        for colour, mark in ((MAGENTA, A), (CYAN, B)):
            ImageDraw.Draw(picture).circle(plan.to_pixels(mark).tolist(), 9, colour)
        picture.save(file := io.BytesIO(), "PNG")
        give(self.page, "Choose a plan", file.getvalue())
        expect(self.status).to_contain_text("Tap point A")
        self.find_marks()
        self.tap(*A), self.tap(*B)
        self.page.get_by_label("Metres from A to B").fill("20")
        self.page.look("1-scale")
        self.press("Save floor")
        expect(self.status).to_contain_text(re.compile("Tap where you stand|Saved"))
        self.find_marks()

    def capture(self, spot, label=""):
        self.tap(spot.x, spot.y)
        self.page.get_by_label("Facing").fill(str(round(((90 - spot.heading + 180) % 360 - 180) / 15) * 15))
        give(self.page, "Photo 1 of 4", *spot.photos)
        expect(self.status).to_contain_text("All round")
        self.save(label)

    def save(self, label):
        self.page.get_by_label("Label").fill(label)
        if label:
            self.page.look("2-spot")
        self.press("Save")
        expect(self.status).to_contain_text("Saved")


def test_a_survey_from_nothing_through_to_a_fix(phone, office, scanner, tmp_path):
    folder, site, me = tmp_path / "new survey", tmp_path / "new.site", Surveyor(phone)
    spots = [capture for capture in office.survey.captures if capture.floor == 0][::2][:5]
    with command(site, "--survey", folder) as server:
        phone.goto(server.link("Surveyors only"))
        expect(me.status).to_contain_text("Add a floor")
        phone.look("0-empty")
        me.add_floor(office.survey.floors[0].plan)
        phone.get_by_label("Add a WiFi scan").check()
        for spot in spots:
            scanner(readings(spot))
            me.capture(spot, "Reception" if spot is spots[1] else "")
        phone.get_by_label("Add a WiFi scan").uncheck()

        me.tap(15, 3), me.save("A slip")
        me.press("Undo")
        expect(me.status).to_contain_text("Undone")
        me.press("Erase"), me.tap(spots[1].x, spots[1].y)
        phone.look("3-erase")
        me.press("Delete 1 spot")
        expect(me.status).to_contain_text("Deleted 1 spot")
        assert len(read_survey(folder).captures) == 4
        me.press("Undo")
        expect(me.status).to_contain_text("Undone")

        me.press("Floors"), me.add_floor(office.survey.floors[1].plan)
        me.tap(16, 5), me.save("Canteen")
        me.press("Stairs"), phone.get_by_label("Kind").select_option("lift")
        me.tap(10, 5), me.press("Floor 0"), me.tap(10, 5)
        phone.look("4-lift")
        me.press("Save")
        expect(me.status).to_contain_text("Saved")

        survey = read_survey(folder)
        assert survey.floors[0].plan.resolution == pytest.approx(0.04, rel=0.01)
        assert sorted(each.label for each in survey.captures if each.label) == [
            "Canteen",
            "Lift",
            "Lift",
            "Reception",
        ]
        for spot in spots:
            (kept,) = (
                each
                for each in survey.captures
                if each.photos and dist((each.x, each.y), (spot.x, spot.y)) < 0.3
            )
            assert len(kept.photos) == 4 and abs((kept.heading - spot.heading + 180) % 360 - 180) <= 7.5
            assert set(kept.scan.address) == set(spot.scan.address)

        me.press("Build"), me.press("Build the site")
        expect(me.status).to_contain_text(re.compile("up to date|failed"))
        phone.look("5-built")
        expect(phone.get_by_text("Floor 0: 20 photos and 5 scans")).to_be_visible()
        me.press("Try WiFi")
        expect(me.status).to_contain_text("computer is here")
        phone.get_by_role("link", name="Try it").click()
        give(phone, "Take a photo", *spots[1].photos[1:3])
        expect(me.status).to_contain_text("Near Reception")
        phone.get_by_label("Destination").select_option("Canteen")
        expect(phone.get_by_role("list", name="Directions")).to_contain_text("Take the lift up to floor 1")
        phone.look("6-tried")
