"""Shows photographs and living people as television does: held, panned or zoomed, with noise and through an encoder."""

import cv2

from tests.vision.clips import still
from tests.vision.variants import encode

SECONDS = 4
_PAN = "scale=1920:-2,crop=iw*0.9:ih*0.9:iw*0.02*t:ih*0.01*t"
_ZOOM = "scale=1920:1080,zoompan=z={}:x=iw/2-iw/zoom/2:y=ih/3-ih/zoom/3:d=1:s=1280x720:fps=25"
_STEADY_ZOOM = _ZOOM.format("1+mod(on\\,200)/600")

TREATMENTS = {
    "held": ("null", 23),
    "noisy": ("scale=640:-2,noise=alls=12:allf=t", 23),
    "panned": (_PAN, 23),
    "zoomed": (_STEADY_ZOOM, 23),
    "zoomed to a stop": (_ZOOM.format("1.3-0.3*exp(-on/30)"), 23),
    "turned": ("rotate=0.03*t", 23),
    "held, heavily compressed": ("null", 40),
    "panned, heavily compressed": (_PAN, 35),
    "zoomed, heavily compressed": (_STEADY_ZOOM, 35),
}
"""FFmpeg's filters, and x264's rate factor."""
_FROZEN = "format=yuv420p,loop=-1:1,setpts=N/25/TB"


def photograph(video, seconds, target):
    cv2.imwrite(str(target), still(video, seconds, 1280, 720))
    return target


def filmed(photo, target, treatment):
    """A clip of 640x360 that shows one picture file."""
    return _treated(photo, target, treatment, _FROZEN, SECONDS)


def refilmed(video, target, treatment, start, seconds, crop="iw:ih"):
    """A part of a real video, treated as a photograph would be."""
    return _treated(video, target, treatment, f"fps=25,crop={crop}", seconds, f"-ss {start}")


def beside(video, start, inset, target):
    """A real video on the left, and another clip on the right."""
    graph = "[0]scale=640:360,setsar=1[inset];[1]fps=25,scale=640:360,setsar=1[main];[main][inset]hstack"
    return encode(video, target, f"-filter_complex {graph} {_encoding(23, SECONDS)}", f"-i {inset} -ss {start}")


def _treated(source, target, treatment, first, seconds, before=""):
    filters, rate_factor = TREATMENTS[treatment]
    options = f"-vf {first},{filters},scale=640:360,setsar=1 {_encoding(rate_factor, seconds)}"
    return encode(source, target, options, before)


def _encoding(rate_factor, seconds):
    return f"-t {seconds} -r 25 -preset veryfast -crf {rate_factor} -g 50 -threads 1"
