import io
import re
from dataclasses import replace

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw
from playwright.sync_api import expect
from server.eyes import BLUE, CYAN, MAGENTA, RED, give, middle, seen
from server.harness import TOKEN, tagged_photo, tags_of, thread

from floorfix import build
from floorfix.core.floor import Floor
from floorfix.formats.picture import to_raster
from floorfix.server.options import Options


def test_photos_give_a_dot_and_a_destination_gives_a_route(phone, office_client, office):
    phone.goto(str(office_client.base_url))
    expect(phone.get_by_role("button", name="Sample 8")).to_be_visible()
    phone.look("1-welcome")
    spot = next(
        capture for capture in office.survey.captures if capture.label == "Lounge" and capture.floor == 1
    )
    give(phone, "Take a photo", spot.photos[0])
    with phone.expect_response("**/v1/locate"):
        expect(phone.get_by_role("status")).to_contain_text("within")
        give(phone, "Add a photo", *spot.photos[1:])
    expect(phone.get_by_role("status")).to_contain_text(re.compile(r"Near Lounge\s*Floor 1.*within"))
    expect(phone.get_by_role("button", name="Floor 1")).to_have_attribute("aria-pressed", "true")
    expect(phone.get_by_role("button", name="Add a photo")).to_be_hidden()
    assert seen(phone, BLUE).any()
    phone.look("2-fix")

    room = next(capture.label for capture in office.survey.captures if capture.label.startswith("Room 0"))
    phone.get_by_label("Destination").select_option(room)
    expect(phone.get_by_role("list", name="Directions")).to_contain_text(f"Arrive at {room}")
    phone.get_by_label("Step-free").check()
    expect(phone.get_by_role("list", name="Directions")).to_contain_text("Take the lift down to floor 0")
    assert not seen(phone, RED).any()
    phone.look("3-route")
    phone.get_by_role("button", name="Floor 0").click()
    assert seen(phone, RED).any()
    phone.look("4-route-below")


def test_a_sample_is_located_and_a_blank_photo_gets_advice(phone, office_client):
    phone.goto(str(office_client.base_url))
    phone.get_by_role("button", name="Sample 1").click()
    expect(phone.get_by_role("status")).to_contain_text("within")
    Image.new("RGB", (640, 480)).save(black := io.BytesIO(), "JPEG")
    give(phone, "New photo", black.getvalue())
    expect(phone.get_by_role("status")).to_contain_text(re.compile(r"Not sure.*Turn round", re.S))
    assert not seen(phone, BLUE).any()
    phone.look("unknown")
    give(phone, "New photo", b"not a photo")
    expect(phone.get_by_role("alert")).to_contain_text("not a JPEG")


@pytest.mark.parametrize("endian", "<>")
def test_photos_are_sent_small_upright_and_with_only_their_focal_length(
    phone, office_client, endian, monkeypatch
):
    sent, site = [], office_client.service.live.edition.site
    believe = type(site).believe
    monkeypatch.setattr(
        type(site), "believe", lambda self, query: sent.extend(query.photos) or believe(self, query)
    )
    phone.goto(str(office_client.base_url))
    with phone.expect_response("**/v1/locate"):
        give(phone, "Take a photo", tagged_photo((4000, 3000), orientation=6, endian=endian))
    image = Image.open(io.BytesIO(sent[0]))
    assert image.size == (960, 1280)
    assert (
        image.getpixel((0, 640))[0] > 200 > 50 > image.getpixel((959, 640))[0]
    )  # the light bottom turns left
    assert tags_of(sent[0]) == {ExifTags.Base.FocalLengthIn35mmFilm: 26}


def test_the_dot_lies_on_a_turned_plan_through_pans_and_zooms(phone, radio, tmp_path):
    """The plan has a mark on each side of a place, so the dot must stay halfway between the two."""
    lift = next(
        capture for capture in radio.survey.captures if capture.label == "Lift" and capture.floor == 0
    )
    paper = Image.new("RGB", (600, 600), "white")
    laid = to_raster(np.asarray(paper), 0.06, 3, -16, rotation=30)
    for colour, step in ((MAGENTA, 3), (CYAN, -3)):
        ImageDraw.Draw(paper).circle(laid.to_pixels(np.array([lift.x + step, lift.y])).tolist(), 12, colour)
    floors = {0: Floor(0, plan=replace(laid, image=to_raster(np.asarray(paper), 1).image)), 1: Floor(1)}
    build(replace(radio.survey, floors=floors), tmp_path / "turned.site")

    def gap():
        east, west = middle(phone, MAGENTA), middle(phone, CYAN)
        assert middle(phone, BLUE) == pytest.approx((east + west) / 2, abs=2.5)
        assert east[1] == pytest.approx(west[1], abs=2)
        return east[0] - west[0]

    with thread(Options(tmp_path / "turned.site")) as client:
        phone.goto(str(client.base_url))
        phone.get_by_label("Destination").select_option("Lounge")
        phone.get_by_label("Start from").select_option(label="Lift, Floor 0")
        expect(phone.get_by_role("list", name="Directions")).to_contain_text("Arrive")
        phone.get_by_label("Destination").select_option("")
        width, start = gap(), middle(phone, BLUE)
        assert width > 0
        phone.mouse.move(200, 100), phone.mouse.down(), phone.mouse.move(230, 140), phone.mouse.up()
        assert middle(phone, BLUE) - start == pytest.approx((30, 40), abs=1.5)
        touch = phone.context.new_cdp_session(phone)
        for kind, reach in (("touchStart", 100), ("touchMove", 70), ("touchEnd", None)):
            points = [{"x": 195 + side * reach, "y": 200} for side in (-1, 1)] if reach else []
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        assert gap() == pytest.approx(width * 0.7, abs=3)


def test_a_site_without_plans_or_photos_works_by_keyboard_and_keeps_text_as_text(phone, radio, tmp_path):
    label = '<img src=x onerror="document.title=1"> Café'
    captures = [
        replace(each, x=each.x + 4_864_000, label=each.label.replace("Lounge", label))
        for each in radio.survey.captures
    ]
    build(replace(radio.survey, captures=captures, floors={}, name="<b>Depot</b>"), tmp_path / "bare.site")
    with thread(Options(tmp_path / "bare.site", token=TOKEN)) as client:
        phone.goto(str(client.base_url))
        expect(phone.get_by_role("alert")).to_contain_text("QR code")
        phone.goto(f"{client.base_url}/#token={TOKEN}")
        expect(phone.get_by_role("status")).to_contain_text("a browser cannot scan")
        assert TOKEN not in phone.url
        phone.reload()
        phone.get_by_label("Destination").select_option(label)
        phone.get_by_role("application", name="Map: Floor 0").press("Enter")
        expect(phone.get_by_role("listitem").last).to_have_text(f"Arrive at {label}")
        expect(phone.get_by_text("<b>Depot</b> · Floor 0")).to_be_visible()
        assert seen(phone, BLUE).any() and not phone.locator("img, b").count()
        unnamed = re.findall(
            r"- (?:button|combobox|checkbox|application)\b(?! \")", phone.locator("body").aria_snapshot()
        )
        assert not unnamed
        phone.look("no-plan")


def test_the_api_docs_load_from_this_server(phone, radio_client):
    phone.goto(f"{radio_client.base_url}/docs")
    expect(phone.get_by_text("/v1/locate", exact=True)).to_be_visible()
