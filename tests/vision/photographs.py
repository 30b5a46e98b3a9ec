"""Films photographs as television does: held, panned or zoomed, with noise and through an encoder."""

from tests.vision.variants import encode

SECONDS = 5
_PAN = "scale=1920:-2,crop=iw*0.9:ih*0.9:iw*0.02*t:ih*0.01*t"
_ZOOM = "scale=1920:1080,zoompan=z=1+on/600:x=iw/2-iw/zoom/2:y=ih/3-ih/zoom/3:d=1:s=1280x720:fps=25"

TREATMENTS = {
    "held": ("null", 23),
    "noisy": ("scale=640:-2,noise=alls=12:allf=t", 23),
    "panned": (_PAN, 23),
    "zoomed": (_ZOOM, 23),
    "turned": ("rotate=0.03*t", 23),
    "panned, heavily compressed": (_PAN, 35),
    "zoomed, heavily compressed": (_ZOOM, 35),
}
"""FFmpeg's filters, and x264's rate factor."""


def filmed(photo, target, treatment, seconds=SECONDS):
    """A clip of 640x360 that shows one picture file."""
    filters, rate_factor = TREATMENTS[treatment]
    held = f"format=yuv420p,loop=-1:1,setpts=N/25/TB,{filters},scale=640:360,setsar=1"
    return encode(photo, target, f"-vf {held} -t {seconds} -r 25 -preset veryfast -crf {rate_factor} -g 50 -threads 1")
