// SPDX-License-Identifier: GPL-2.0
/*
 * C++ functions to put uprobes on. It is compiled twice, and only the unit with
 * -DCALLER knows the members of app::session.
 */
namespace app {
struct session;
enum class colour : signed char { red = -1, green = 5 };

struct base {
	int id, shared;
};

struct account : base {
	int id;
	const char *owner;

	int withdraw(const int &amount, colour tint);
};

struct big {
	long first, second, third;
};

/* Its destructor makes the caller pass its address. */
struct guard {
	int level;

	~guard() {}
};

int serve(session *s, const char *&path);
void guarded(guard g, int n);
account *choose(account &a, bool found);
void mixed(short n, char c, big b);
void count_down(double scale, int n);
}

#ifdef CALLER
struct app::session {
	long pad;
	unsigned short port;
};

int main()
{
	app::account ann = { { 1, 2 }, 3, "ann" }, bob = { { 3, 2 }, 1, "bob" };
	app::session web = { 0, 443 }, mail = { 0, 25 };
	char index[] = "/index";
	const char *path = index;

	/* A probe cannot read a page that has not been touched. */
	if (*(volatile const char *)ann.owner == *(volatile const char *)bob.owner)
		return 1;
	ann.withdraw(-7, app::colour::red);
	ann.withdraw(7, app::colour::red);
	ann.withdraw(-7, app::colour::green);
	bob.withdraw(-7, app::colour::red);

	app::serve(&web, path);
	app::serve(&mail, path);
	app::serve(nullptr, path);

	app::choose(ann, true);
	app::choose(bob, true);
	app::choose(bob, false);

	for (short i = 0; i < 3; i++)
		app::mixed(i, 'a' + i, { 0, 10 * i, 0 });
	app::guarded({ 1 }, 2);
	app::guarded({ 2 }, 1);
	app::count_down(0.5, 3);
	app::count_down(0.5, 5);
	return 0;
}
#else
#define USE(x) asm volatile("nop" : : "r"(x) : "memory")

namespace app {
int calls;

int account::withdraw(const int &amount, colour tint)
{
	USE(tint);
	return amount + id;
}

int serve(session *s, const char *&path)
{
	USE(path);
	return s ? 1 : -1;
}

account *choose(account &a, bool found)
{
	return found ? &a : nullptr;
}

void mixed(short n, char c, big b)
{
	USE(n + c + b.second + calls++);
}

void guarded(guard g, int n)
{
	USE(n);
	USE(g.level);
}

/* Without optimisation, the first instruction after its prologue is in the loop. */
void count_down(double scale, int n)
{
	do
		USE(n);
	while (--n);
}
}
#endif
