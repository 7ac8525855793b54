// SPDX-License-Identifier: GPL-2.0
/* A window with one line to edit, which scrolls sideways. */
#include <string.h>
#include <unistd.h>
#include <sys/ttydefaults.h>
#include <linux/kernel.h>

#include "edit-window.h"
#include "ui/keysyms.h"
#include "ui/libslang.h"
#include "ui/ui.h"
#include "ui/util.h"

#define KEYS	"ENTER: OK, ESC: Cancel, CTRL+U: Erase"
/* Two borders, the line, KEYS, and an empty row above each of those two */
#define FIXED_ROWS	6

/* Positions are in bytes, and at the start of a character. */
struct line {
	char *buf;
	size_t size;
	size_t cursor;
	size_t first_shown;
};

static bool is_tail(char byte)
{
	return SLsmg_is_utf8_mode() && (byte & 0xc0) == 0x80;
}

static size_t before(const struct line *line, size_t pos)
{
	while (pos && is_tail(line->buf[--pos]))
		;
	return pos;
}

static size_t after(const struct line *line, size_t pos)
{
	while (line->buf[pos] && is_tail(line->buf[++pos]))
		;
	return pos;
}

static void erase(struct line *line, size_t from, size_t to)
{
	memmove(line->buf + from, line->buf + to, strlen(line->buf + to) + 1);
	line->cursor = from;
}

static void insert(struct line *line, char byte)
{
	char *at = line->buf + line->cursor;

	if (strlen(line->buf) + 1 >= line->size)
		return;
	memmove(at + 1, at, strlen(at) + 1);
	*at = byte;
	line->cursor++;
}

static void handle_key(struct line *line, int key)
{
	switch (key) {
	case K_LEFT:
		line->cursor = before(line, line->cursor);
		break;
	case K_RIGHT:
		line->cursor = after(line, line->cursor);
		break;
	case K_HOME:
	case CTRL('a'):
		line->cursor = 0;
		break;
	case K_END:
	case CTRL('e'):
		line->cursor = strlen(line->buf);
		break;
	case K_BKSPC:
	case SL_KEY_BACKSPACE:
	case CTRL('h'):
		erase(line, before(line, line->cursor), line->cursor);
		break;
	case K_DEL:
	case CTRL('d'):
		erase(line, line->cursor, after(line, line->cursor));
		break;
	case CTRL('u'):
		erase(line, 0, strlen(line->buf));
		break;
	case CTRL('k'):
		line->buf[line->cursor] = '\0';
		break;
	default:
		if (key >= ' ' && key <= 0xff)
			insert(line, key);
	}
}

/* Scroll as little as keeps the cursor within @width columns. */
static void scroll_to_cursor(struct line *line, int width)
{
	size_t leftmost = line->cursor;

	while (leftmost && --width > 0)
		leftmost = before(line, leftmost);
	line->first_shown = min(max(line->first_shown, leftmost), line->cursor);
}

/* Leaves the terminal's cursor at that of the line. */
static void draw_line(struct line *line, int row, int column, int width)
{
	int cursor_column = column;
	size_t pos, next;

	scroll_to_cursor(line, width);
	SLsmg_gotorc(row, column);
	for (pos = line->first_shown; line->buf[pos]; pos = next) {
		if (SLsmg_get_column() >= column + width)
			break;
		next = after(line, pos);
		if ((unsigned char)line->buf[pos] < ' ')
			SLsmg_write_char(' ');
		else
			SLsmg_write_nchars(line->buf + pos, next - pos);
		if (next <= line->cursor)
			cursor_column = SLsmg_get_column();
	}
	SLsmg_gotorc(row, cursor_column);
}

/* The length of the first row of @text, which is broken at a space if it is too wide. */
static int row_length(const char *text, int width)
{
	int len = strcspn(text, "\n");

	if (len <= width)
		return len;
	for (len = width; len && text[len] != ' '; len--)
		;
	return len ?: width;
}

static const char *next_row(const char *text, int width)
{
	text += row_length(text, width);
	return text + (*text == '\n' || *text == ' ');
}

static void draw(const char *title, const char *text, struct line *line)
{
	int width = max(SLtt_Screen_Cols - 4, 1), rows = FIXED_ROWS, row;

	for (const char *rest = text; *rest; rest = next_row(rest, width))
		rows++;
	row = max((SLtt_Screen_Rows - rows) / 2, 0);

	mutex_lock(&ui__lock);
	SLsmg_set_color(0);
	SLsmg_fill_region(row, 0, rows, width + 4, ' ');
	SLsmg_draw_box(row, 0, rows, width + 4);
	SLsmg_gotorc(row, 2);
	SLsmg_write_string(title);
	for (; *text; text = next_row(text, width)) {
		SLsmg_gotorc(++row, 2);
		SLsmg_write_nchars(text, row_length(text, width));
	}
	SLsmg_gotorc(row + 4, 2);
	SLsmg_write_nstring(KEYS, width);
	SLsmg_gotorc(row + 2, 2);
	SLsmg_write_string("> ");
	draw_line(line, row + 2, 4, width - 2);
	SLsmg_refresh();
	mutex_unlock(&ui__lock);
}

bool ui__edit_window(const char *title, const char *text, char *buf, size_t size)
{
	struct line line = { .buf = buf, .size = size, .cursor = strlen(buf) };

	for (;;) {
		int key;

		draw(title, text, &line);
		key = ui__getch(/*delay_secs=*/0);
		if (key == K_ENTER)
			return true;
		if (key == K_ESC || key == CTRL('c') || key == K_ERROR)
			return false;
		/* S-Lang has one code for an unknown key and for a terminal that has gone. */
		if (key == SL_KEY_ERR && !isatty(STDIN_FILENO))
			return false;
		if (key == K_RESIZE)
			ui__refresh_dimensions(/*force=*/false);
		else
			handle_key(&line, key);
	}
}
