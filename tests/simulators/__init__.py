# SPDX-License-Identifier: GPL-2.0
"""Stand-ins for what a test cannot have: hardware, a kernel, a recording, a server."""
