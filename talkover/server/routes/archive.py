"""The stored calls: adding one, and looking through them."""

from itertools import chain, islice
from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from fastapi.responses import StreamingResponse

from callscope.table import COLUMNS
from talkbase.formats.sheets import render_sheet
from talkover.server.intake import shown_name
from talkover.server.schemas import Call, Calls, Filters, Grouping, Labels, Overview, Paging, Trend
from talkover.server.service import Served
from talkover.server.store.tables import calls

router = APIRouter(prefix="/api", tags=["calls"])

_HEADER = ["rank", *COLUMNS, "id"]
_LINES_AT_ONCE = 500


class Upload(Labels):
    file: UploadFile


class Sheet(StreamingResponse):
    media_type = "text/csv"


@router.post("/calls", status_code=201, responses={200: {"model": Call, "description": "It was stored before"}})
def upload_call(
    service: Served, upload: Annotated[Upload, Form(media_type="multipart/form-data")], response: Response
) -> Call:
    """Store a recording and queue it. The answer comes once it is safe on the disk."""
    call, new = service.intake.accept(upload.file.file, shown_name(upload.file.filename), upload)
    response.status_code, response.headers["Location"] = 201 if new else 200, f"/api/calls/{call.id}"
    return Call(**call._asdict())


@router.get("/calls")
def list_calls(service: Served, paging: Annotated[Paging, Query()]) -> Calls:
    """With `q`, each call has its `hits`."""
    return service.listing.page(paging)


@router.get("/calls.csv", response_class=Sheet)
def export_calls(service: Served, filters: Annotated[Filters, Query()]) -> Sheet:
    """The analysed calls, worst first, with the columns of `talkover rank --csv` and their ids."""
    rows = ([row.get(name) for name in _HEADER] for row in service.listing.ranking(filters))
    lines = render_sheet(chain([_HEADER], rows))
    pieces = iter(lambda: "".join(islice(lines, _LINES_AT_ONCE)), "")
    return Sheet(pieces, headers={"Content-Disposition": 'attachment; filename="calls.csv"'})


@router.get("/trends")
def trends(service: Served, grouping: Annotated[Grouping, Query()]) -> list[Trend]:
    return service.listing.trends(grouping)


@router.get("/overview")
def overview(service: Served) -> Overview:
    """What the calls can be filtered by, and the settings that concern a user."""
    counts, settings = service.listing.counts, service.settings
    return Overview(
        agents=list(counts(calls.c.agent)),
        queues=list(counts(calls.c.queue)),
        statuses=counts(calls.c.status),
        redact=settings.options.redact,
        retention_days=settings.retention_days,
    )
