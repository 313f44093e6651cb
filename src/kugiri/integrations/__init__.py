"""Kugiri inside other libraries. Each module needs its library, and nothing here imports one."""
