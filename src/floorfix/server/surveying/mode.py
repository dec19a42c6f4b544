"""What the survey's endpoints share."""

from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from floorfix.server.limits import Lane
from floorfix.server.service import Service
from floorfix.server.surveying.desk import Desk
from floorfix.server.surveying.rebuild import Rebuild


class SurveyMode:
    def __init__(self, folder: Path, service: Service, scratch: Path) -> None:
        self.desk = Desk(folder, scratch / "trash")
        self.rebuild = Rebuild(folder, service.options, service.live)
        self.edits = Lane(capacity=32, threads=1)
        self.radio = Lane(capacity=4, threads=1)  # a WiFi adapter makes one scan at a time


async def _mode(request: Request) -> SurveyMode:
    mode: SurveyMode = request.app.state.survey_mode
    return mode


Surveying = Annotated[SurveyMode, Depends(_mode)]
