"""Small healthy apps, one for each framework that the checks read. All are synthetic."""

import json


def package(*names, **more):
    versions = {name: "^7.1.0" if name == "vite" else "*" for name in names}
    return json.dumps({"name": "shop", "dependencies": versions, **more}, indent=2) + "\n"


FASTAPI = {
    "backend/requirements.txt": "fastapi==0.115.0\nuvicorn[standard]\n",
    "backend/models.py": """from datetime import date
from enum import Enum

from pydantic import BaseModel


class Status(str, Enum):
    AVAILABLE = "available"
    LENT = "lent"


class Book(BaseModel):
    title: str
    pages: int
    published: date | None = None
    signed: bool = False
    status: Status = Status.AVAILABLE
""",
    "backend/books.py": """from fastapi import APIRouter

from models import Book, Status

router = APIRouter(prefix="/books")
shelf = {}


@router.get("/")
def list_books():
    return [book for book in shelf.values() if book.status == Status.AVAILABLE]


@router.post("/")
def create_book(book: Book):
    shelf[len(shelf)] = book
    return {"success": True}


@router.put("/{book_id}")
def update_book(book_id: int, book: Book):
    shelf[book_id] = book
    return book
""",
    "backend/main.py": """import os

from fastapi import FastAPI

import books

app = FastAPI(title=os.environ.get("TITLE", "Library"))
app.include_router(books.router, prefix="/api")


@app.get("/health")
def health():
    return {"status": "ok"}
""",
}

VITE = {
    "frontend/package.json": package(
        "react", "react-dom", "react-router-dom", "axios", "vite", "@vitejs/plugin-react"
    ),
    "frontend/vite.config.js": """import { defineConfig } from "vite";
import react from "@vitejs/plugin-react";

export default defineConfig({ plugins: [react()] });
""",
    "frontend/index.html": '<div id="root"></div>\n<script type="module" src="/src/main.jsx"></script>\n',
    "frontend/src/main.jsx": """import React from "react";
import { createRoot } from "react-dom/client";
import App from "./App";

createRoot(document.getElementById("root")).render(<App />);
""",
    "frontend/src/App.jsx": """import React from "react";
import { BrowserRouter, Route, Routes } from "react-router-dom";
import BookForm from "./BookForm";
import Books from "./Books";

export default function App() {
  return (
    <BrowserRouter>
      <Routes>
        <Route path="/" element={<Books />} />
        <Route path="/books/new" element={<BookForm />} />
        <Route path="/books/:id" element={<BookForm />} />
      </Routes>
    </BrowserRouter>
  );
}
""",
    "frontend/src/Books.jsx": """import { useEffect, useState } from "react";
import { Link } from "react-router-dom";

export default function Books() {
  const [books, setBooks] = useState([]);
  useEffect(() => {
    fetch("/api/books/").then((answer) => answer.json()).then(setBooks);
  }, []);
  return (
    <main>
      <Link to="/books/new">Add a book</Link>
      {books.map((book) => <Link to={`/books/${book.id}`}>{book.title}</Link>)}
    </main>
  );
}
""",
    "frontend/src/BookForm.jsx": """import React, { useState } from "react";
import axios from "axios";
import { useParams } from "react-router-dom";

const API_URL = "http://localhost:8000";

export default function BookForm() {
  const { id } = useParams();
  const [book, setBook] = useState({});
  const change = (event) => setBook({ ...book, [event.target.name]: event.target.value });
  const handleSubmit = async (event) => {
    event.preventDefault();
    await (id ? axios.put(`${API_URL}/api/books/${id}`, book) : axios.post(`${API_URL}/api/books/`, book));
  };
  return (
    <form onSubmit={handleSubmit}>
      <input name="title" type="text" onChange={change} />
      <input name="pages" type="number" onChange={change} />
      <input name="published" type="date" onChange={change} />
      <input name="signed" type="checkbox" onChange={change} />
      <button type="submit">Save</button>
    </form>
  );
}
""",
}

LIBRARY = FASTAPI | VITE

FLASK = {
    "requirements.txt": "Flask==3.0.3\n",
    "app.py": """from flask import Flask, render_template

from notes import notes

app = Flask(__name__)
app.register_blueprint(notes, url_prefix="/api/notes")


@app.route("/")
def index():
    return render_template("index.html")


@app.route("/about")
def about():
    return render_template("about.html")
""",
    "notes.py": """from flask import Blueprint, jsonify, request

notes = Blueprint("notes", __name__)
kept = []


@notes.route("", methods=["POST"])
def add_note():
    note = request.get_json()
    kept.append(note)
    return jsonify({"message": "Note created"}), 201


@notes.delete("/<int:number>")
def delete_note(number):
    del kept[number]
    return "", 204
""",
    "templates/about.html": "<h1>About</h1>\n",
    "templates/index.html": """<a href="/about">About</a>
<form id="note"><input name="text"><button>Add</button></form>
<script>
document.getElementById("note").addEventListener("submit", (event) => {
  event.preventDefault();
  fetch("/api/notes", { method: "POST", body: JSON.stringify({ text: event.target.text.value }) });
});
</script>
""",
}

EXPRESS = {
    "package.json": package("express", "cors"),
    "server.js": """const cors = require("cors");
const express = require("express");
const path = require("path");
const tasks = require("./routes/tasks");

const app = express();
app.use(cors());
app.use(express.json());
app.use(express.static(path.join(__dirname, "public")));
app.use("/api/tasks", tasks);
app.listen(3001);
""",
    "routes/tasks.js": """const express = require("express");

const router = express.Router();
const tasks = [];

router.get("/", (req, res) => res.json(tasks));
router.post("/", (req, res) => {
  tasks.push(req.body);
  res.status(201).json({ success: true });
});
router.delete("/:id", (req, res) => {
  tasks.splice(req.params.id, 1);
  res.sendStatus(204);
});

module.exports = router;
""",
    "public/index.html": '<h1>Tasks</h1>\n<script src="tasks.js"></script>\n',
    "public/tasks.js": """async function load() {
  return (await fetch("/api/tasks")).json();
}
function remove(id) {
  return fetch("/api/tasks/" + id, { method: "DELETE" });
}
load();
""",
}

NEXT = {
    "package.json": package("next", "react", "react-dom"),
    "app/layout.tsx": """export default function Layout({ children }) {
  return <html><body>{children}</body></html>;
}
""",
    "app/page.tsx": """import Link from "next/link";

export default function Home() {
  return <Link href="/orders">Orders</Link>;
}
""",
    "app/(shop)/orders/page.tsx": """"use client";
import { useRouter } from "next/navigation";

export default function Orders() {
  const router = useRouter();
  async function order() {
    const { id } = await (await fetch("/api/orders", { method: "POST" })).json();
    router.push(`/orders/${id}`);
  }
  return <button onClick={order}>Order</button>;
}
""",
    "app/(shop)/orders/[id]/page.tsx": "export default function Order() {\n  return <h1>Thanks</h1>;\n}\n",
    "app/api/orders/route.ts": """import { NextResponse } from "next/server";

const orders = [];

export async function POST(request: Request) {
  orders.push(await request.text());
  return NextResponse.json({ success: true });
}
""",
}

PAGE = {
    "html": '<form id="guest">\n<input id="who">\n<button>Book</button>\n</form>\n',
    "css": "form { margin: 1em }\n",
    "js": """document.getElementById("guest").addEventListener("submit", (event) => {
  event.preventDefault();
  localStorage.setItem("who", document.getElementById("who").value);
});
""",
}
