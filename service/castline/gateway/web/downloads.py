"""The airtime report and its appearances as files."""

from fastapi import APIRouter

from castline.archive import Archive


def download_routes(archive: Archive) -> APIRouter:
    return APIRouter(tags=["reports"])
