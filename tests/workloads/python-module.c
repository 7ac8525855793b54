// SPDX-License-Identifier: GPL-2.0
/* A compiled module for Python: toucher.touch(buffer) writes to each page of the buffer. */
#include <Python.h>

static PyObject *encode_pages(PyObject *module, PyObject *object)
{
	Py_buffer view;

	if (PyObject_GetBuffer(object, &view, PyBUF_WRITABLE))
		return NULL;
	for (Py_ssize_t at = 0; at < view.len; at += 4096)
		((volatile char *)view.buf)[at] = 1;
	PyBuffer_Release(&view);
	Py_RETURN_NONE;
}

static PyMethodDef methods[] = { { "touch", encode_pages, METH_O }, {} };
static struct PyModuleDef module = { PyModuleDef_HEAD_INIT, "toucher", NULL, -1, methods };

PyMODINIT_FUNC PyInit_toucher(void)
{
	return PyModule_Create(&module);
}
