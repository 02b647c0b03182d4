"""Usage: tokens, money and cache use over time, against what a day allows."""

from fastapi import APIRouter, Response

from bot.controls.usage import UsageReport
from bot.dashboard.bars import brief, scale_of
from bot.dashboard.names import remembered_name
from bot.dashboard.rendering import page
from bot.dashboard.visit import Here

router = APIRouter()


@router.get("/rooms/{room}/usage")
async def usage(visit: Here) -> Response:
    report = await visit.run("usage")
    periods = report.server if isinstance(report, UsageReport) else ()
    accounts = {share.name for period in periods for share in period.by_member.top if share.name}
    members = {account: await remembered_name(visit, account) for account in accounts}
    return page(visit, "usage/index.html", report=report, members=members, scale_of=scale_of, brief=brief)
