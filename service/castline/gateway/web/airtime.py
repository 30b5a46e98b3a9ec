"""The routes of the airtime report."""

from fastapi import APIRouter

from castline.archive import Archive


def airtime_routes(archive: Archive) -> APIRouter:
    return APIRouter(tags=["reports"])
