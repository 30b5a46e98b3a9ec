"""HLS and MPEG-DASH. `hls` and `dash` each turn their documents into `listings`, and `follower` reads those."""
