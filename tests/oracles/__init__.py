# SPDX-License-Identifier: GPL-2.0
"""What says, apart from the code under test, which result is right."""
