"""Fetching profiles and papers from Scopus or OpenAlex.

A harvest works in waves. Each reads from the database what is still to do, asks for it, and writes down that it is
done. Until then its answers are stored, so a wave that is begun again makes no request twice.
"""
