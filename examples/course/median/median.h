#pragma once

/* The middle one of three numbers. */
int median(int a, int b, int c);
