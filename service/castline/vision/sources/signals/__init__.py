"""What a broadcast carries beside its picture: subtitles that name speakers, and cues for advert breaks."""
