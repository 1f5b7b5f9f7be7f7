"""Small, healthy backends. The tests break them one line at a time."""

from tests.verify.tools import package

FASTAPI = {
    "main.py": '''import sqlite3

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

app = FastAPI()


def connect():
    db = sqlite3.connect("library.db")
    db.row_factory = sqlite3.Row
    return db


connect().executescript("""
CREATE TABLE IF NOT EXISTS authors (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, author_id INTEGER, note TEXT);
""")


class Author(BaseModel):
    name: str


class Book(BaseModel):
    title: str
    author_id: int
    note: str | None = None


@app.post("/books", status_code=201)
def add_book(book: Book):
    db = connect()
    if not db.execute("SELECT 1 FROM authors WHERE id = ?", (book.author_id,)).fetchone():
        raise HTTPException(404, "no such author")
    row = db.execute("INSERT INTO books VALUES (NULL, ?, ?, ?)", (book.title, book.author_id, book.note))
    db.commit()
    return {"id": row.lastrowid, **book.model_dump()}


@app.get("/books/{book_id}")
def read_book(book_id: int):
    if not (row := connect().execute("SELECT * FROM books WHERE id = ?", (book_id,)).fetchone()):
        raise HTTPException(404, "no such book")
    return dict(row)


@app.post("/authors", status_code=201)
def add_author(author: Author):
    with connect() as db:
        return {"id": db.execute("INSERT INTO authors VALUES (NULL, ?)", (author.name,)).lastrowid}


@app.get("/authors")
def list_authors():
    return [dict(row) for row in connect().execute("SELECT * FROM authors")]


@app.get("/health")
def health():
    return {"ok": True}
'''
}

FLASK = {
    "shop/__init__.py": """from flask import Flask

from .notes import notes


def create_app():
    app = Flask(__name__)
    app.register_blueprint(notes, url_prefix="/api")
    return app
""",
    "shop/notes.py": """import sqlite3

from flask import Blueprint, jsonify, request

notes = Blueprint("notes", __name__)
db = sqlite3.connect("notes.db", check_same_thread=False)


@notes.route("/notes", methods=["POST"])
def add_note():
    data = request.get_json()
    row = db.execute("INSERT INTO notes VALUES (NULL, ?, ?)", (data["title"], int(data["stars"])))
    db.commit()
    return jsonify(id=row.lastrowid), 201


@notes.route("/notes")
def list_notes():
    return jsonify([{"id": id, "title": title} for id, title, _ in db.execute("SELECT * FROM notes")])
""",
    "run.py": """from shop import create_app
from shop.notes import db

if __name__ == "__main__":
    db.execute("CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, title TEXT NOT NULL, stars INTEGER)")
    create_app().run(debug=True)
""",
}

EXPRESS = package(["express"], dev="nodemon server.js") | {
    "server.js": """const express = require("express");
const app = express();
const todos = [];
app.use(express.json());

app.post("/api/todos", (req, res) => {
  const { title, dueDate } = req.body;
  if (!title) return res.status(400).json({ error: "title is required" });
  const todo = { id: todos.length + 1, title: title.trim(), dueDate };
  todos.push(todo);
  res.status(201).json({ data: todo });
});

app.get("/api/todos/:id", (req, res) => {
  const todo = todos.find((each) => each.id === Number(req.params.id));
  todo ? res.json(todo) : res.sendStatus(404);
});

app.listen(process.env.PORT || 3000);
"""
}
