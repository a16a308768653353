"""What a reader sees of a page."""

import re
from html import unescape


def text_of(html):
    html = re.sub(
        r'<script.*?</script>|<p class="(exports|hint versions)".*?</p>', "", html, flags=re.S
    )
    return unescape(re.sub(r"<[^>]*>", "\n", html))
